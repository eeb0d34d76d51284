/// Saves in a browser, for a game that is built with Emscripten. There a store that is given only
/// `.game` keeps its slots in IndexedDB, so most games need nothing from this header.
///
///     store = svs_store_open(&(svs_store_options){.game = "Ember Road"}, &error);
///     slot = svs_slot_open_async(store, "slot 1", nullptr, &error);
///
///     // Once a frame:
///     for (svs_event event; svs_store_poll(store, &event);) {
///         if (event.error) show(event.error->message);
///         else if (event.kind == SVS_EVENT_OPENED) load_the_game(slot);
///         else if (event.kind == SVS_EVENT_SAVED) hide_the_save_icon();
///     }
///
/// A browser cannot be waited for, so opening, saving and listing end in an event. SVS_EVENT_SAVED
/// comes only after a strict commit. A slot that another tab has open is SVS_BUSY, and a full quota
/// is SVS_DISK_FULL. It needs no threads, cross-origin isolation or Asyncify, but it does need a
/// secure page: https, or localhost.
#ifndef SAVESTONE_BROWSER_H
#define SAVESTONE_BROWSER_H

#include <savestone/backend.h>

/// The files in this origin's IndexedDB database "savestone/`name`". Use it, and the stores on it,
/// from one thread. Outside Emscripten it fails with SVS_UNSUPPORTED.
SVS_CHECKED_API svs_backend *svs_browser_backend(const char *name, const svs_allocator *allocator,
                                                 svs_error *error);

#endif // layer: storage
