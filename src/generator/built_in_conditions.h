#pragma once

#include "formats/conditions_files.h"

namespace pixtrack::generator {

/// The conditions files of the CMS Phase-1 pixel detector, with every chip working.
ConditionsFiles builtInConditions();

}  // namespace pixtrack::generator
