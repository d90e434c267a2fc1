"""Makes a program's calls on a Python binding of the API, such as the reference's."""

from typing import Any

from llconform.cases.blocks import parameters
from llconform.cases.blocks.calls import CALLS
from llconform.cases.blocks.steps import UNKNOWN, Argument, Atom, Result, Step

_CONSTANT_BITS = {
    parameters.INTEGER: 32,
    parameters.CONSTANT: 32,
    parameters.VALUE: 32,
    parameters.CONDITION: 1,
}


class BindingCalls:
    """`api` has functions named as those of `llconform.reference.ir.block_api` are.

    The objects that they return must be hashable, and equal when they stand for the same thing.
    """

    def __init__(self, api: Any) -> None:
        self._api = api
        self._objects: dict[str, Any] = {"private": api.context_create()}
        if hasattr(api, "get_global_context"):
            self._objects["global"] = api.get_global_context()
        self._atoms: dict[Any, Atom] = {made: handle for handle, made in self._objects.items()}
        self._contexts = dict(self._objects)
        #: A call did not give a new object, so the steps that would use it cannot be made.
        self.is_stuck = False

    def perform(self, step: Step) -> Result:
        call = CALLS[step.call]
        function = getattr(self._api, call.function_name)
        # Constants belong in the context of the first argument, or failing that in any.
        context = self._contexts[str(step.args[0]) if step.args else "private"]
        arguments = [
            self._argument(parameter, argument, context)
            for parameter, argument in zip(call.parameters, step.args, strict=False)
        ]
        if call.is_query:
            parameter = call.parameters[-1]
            return [
                self._result(function(*arguments, self._argument(parameter, item, context)))
                for item in step.each
            ]
        made = function(*arguments, step.name) if call.takes_name else function(*arguments)
        if not step.makes:
            return None
        if made is None or made in self._atoms:
            self.is_stuck = True
        else:
            self._objects[step.makes], self._atoms[made] = made, step.makes
            self._contexts[step.makes] = context
        return self._atoms.get(made)

    def _argument(self, parameter: parameters.Parameter, argument: Argument, context: Any) -> Any:
        if isinstance(argument, str):
            return self._objects[argument]
        if isinstance(argument, tuple) and parameter.item:
            return [self._argument(parameter.item, item, context) for item in argument]
        if isinstance(argument, int) and parameter in _CONSTANT_BITS:
            constant = self._api.const_int(context, _CONSTANT_BITS[parameter], int(argument))
            self._atoms[constant] = argument
            return constant
        return argument

    def _result(self, returned: Any) -> Any:
        if returned is None or type(returned) in (str, int, bool):
            return returned
        if type(returned) is list:
            return [self._result(item) for item in returned]
        return self._atoms.get(returned, UNKNOWN)
