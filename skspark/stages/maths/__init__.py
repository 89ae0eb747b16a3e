"""Stages that map a vector into another space."""

from skspark.stages.maths.dct import DCT
from skspark.stages.maths.pca import PCA
from skspark.stages.maths.polynomial_expansion import PolynomialExpansion

__all__ = ["DCT", "PCA", "PolynomialExpansion"]
