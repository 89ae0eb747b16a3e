"""R's model formulas."""

from skspark.stages.formula.r_formula import RFormula

__all__ = ["RFormula"]
