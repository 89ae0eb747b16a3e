"""Spark's feature stages, in folders by topic. Each folder's ``__all__`` lists its stages."""

from skspark.stages import (
    binning,
    categorical,
    formula,
    lsh,
    maths,
    scaling,
    selection,
    sql,
    text,
    vector,
)
from skspark.stages.binning import *
from skspark.stages.categorical import *
from skspark.stages.formula import *
from skspark.stages.lsh import *
from skspark.stages.maths import *
from skspark.stages.scaling import *
from skspark.stages.selection import *
from skspark.stages.sql import *
from skspark.stages.text import *
from skspark.stages.vector import *

__all__: list[str] = []
__all__ += binning.__all__
__all__ += categorical.__all__
__all__ += formula.__all__
__all__ += lsh.__all__
__all__ += maths.__all__
__all__ += scaling.__all__
__all__ += selection.__all__
__all__ += sql.__all__
__all__ += text.__all__
__all__ += vector.__all__
