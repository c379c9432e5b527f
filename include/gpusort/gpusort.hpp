// The whole C++ API.
#pragma once

#include "gpusort/arrow.hpp"
#include "gpusort/cluster.hpp"
#include "gpusort/column.hpp"
#include "gpusort/error.hpp"
#include "gpusort/files.hpp"
#include "gpusort/key.hpp"
#include "gpusort/layout.hpp"
#include "gpusort/line_key.hpp"
#include "gpusort/options.hpp"
#include "gpusort/setting.hpp"
#include "gpusort/sorter.hpp"
#include "gpusort/stats.hpp"
#include "gpusort/text.hpp"
