#pragma once

#include <savestone/schema.h>

/// Replaces the `name`, `key` and `removed` of a type from svs_schema_add with the schema's copies.
void svs__schema_own_names(svs_schema *schema, svs_type *type);
