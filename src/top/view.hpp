#pragma once

#include "top/picture.hpp"
#include "top/scene.hpp"

namespace ptool::top {

/// The whole window. A pure function.
Picture draw(const Scene& scene, const Choices& choices, const Terminal& terminal);

}  // namespace ptool::top
