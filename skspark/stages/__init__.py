"""Spark's feature stages, in folders by topic. Each folder's ``__all__`` lists its stages."""

from skspark.stages import binning, categorical, vector
from skspark.stages.binning import *
from skspark.stages.categorical import *
from skspark.stages.vector import *

__all__: list[str] = []
__all__ += binning.__all__
__all__ += categorical.__all__
__all__ += vector.__all__
