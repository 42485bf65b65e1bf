// A borrowed callable, for callbacks that must not allocate.
#pragma once

#include <type_traits>
#include <utility>

namespace tactus::detail {

template <class Signature>
class FunctionRef;

/// The callable must outlive the reference, so use it for parameters only.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable>
        requires std::is_invocable_r_v<Result, const Callable&, Arguments...>
    FunctionRef(const Callable& callable)
        : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
          }) {}

    Result operator()(Arguments... arguments) const {
        return call_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace tactus::detail
