"""Turn a kernel and all that it calls into machine code once.

Left to itself, numba optimises each function and makes machine code for it, and then does both
again in every caller, all the way up.
"""

from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba import _dynfunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        if module.name == "wrapper":  # it only unpacks arguments, and is optimised with the whole
            return
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self.codegen._function_pass_manager()
                passes.run(function, builder)


class _Whole(_Library):
    def _get_module_for_linking(self) -> Any:
        """Nothing links to a whole, so its cached form needs only the names that it exports."""
        names = ir.Module()
        for function in self.get_defined_functions():
            if function.linkage == llvm.Linkage.external:
                empty = ir.Function(names, ir.FunctionType(ir.VoidType(), []), function.name)
                ir.IRBuilder(empty.append_basic_block()).ret_void()
        return llvm.parse_assembly(str(names))


class _Part(_Library):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class WholeCompiler(Compiler):  # type: ignore[misc]
    """For a function that Python calls."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class PartCompiler(Compiler):  # type: ignore[misc]
    """For a function that a kernel calls. It is left as LLVM code, to be linked into the whole."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _Part(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        part = super().compile_extra(function)
        # Callers find the code by its entry point, so it needs one, though that has no address.
        module = part.fndesc.lookup_module()
        entry_point = _dynfunc.make_function(module, function.__name__, "", 0, part.environment, ())
        context.insert_user_function(entry_point, part.fndesc, [part.library])
        return part._replace(entry_point=entry_point)
