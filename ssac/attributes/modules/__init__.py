"""Modules: groups of attributes that follow one factor, beyond chance.

Nothing here is compiled, so that `ssac label` does not wait for Numba to load.
"""

from ssac.attributes.modules.find import AttributeModules, find_modules

__all__ = ["AttributeModules", "find_modules"]
