"""Turns a plain torch function, with its backward pass and optimiser, into machine code.

A step is recorded once as a tape of a few primitives (recording, lowering). Neighbouring primitives
become one loop (fusing), the loops become C++ (source), and that is built and kept (cache).
"""

from imitation.compiling.steps import CompileMode, Compiler, compiled, has_marked_step, is_users

__all__ = ["CompileMode", "Compiler", "compiled", "has_marked_step", "is_users"]
