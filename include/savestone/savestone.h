/// savestone keeps a game's data: the player's saves, and the designers' tables.
///
/// This header includes the whole core library. Each of the headers below opens with its own
/// manual.
#ifndef SAVESTONE_SAVESTONE_H
#define SAVESTONE_SAVESTONE_H

#include <savestone/autosave.h>
#include <savestone/backend.h>
#include <savestone/base.h>
#include <savestone/browser.h>
#include <savestone/bytes.h>
#include <savestone/csv.h>
#include <savestone/describe.h>
#include <savestone/encryption.h>
#include <savestone/flat.h>
#include <savestone/json.h>
#include <savestone/legacy.h>
#include <savestone/migrate.h>
#include <savestone/powercut.h>
#include <savestone/protobuf.h>
#include <savestone/reconcile.h>
#include <savestone/scene.h>
#include <savestone/schema.h>
#include <savestone/slots.h>
#include <savestone/store.h>
#include <savestone/sync.h>
#include <savestone/table.h>
#include <savestone/tables.h>
#include <savestone/transport.h>
#include <savestone/value.h>

#if defined(__cplusplus) && __cplusplus >= 202002L
extern "C++" {
#include <savestone/cpp/describe.hpp>
}
#endif

#endif
