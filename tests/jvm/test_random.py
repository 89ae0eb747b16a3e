import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skspark.jvm.random import JavaRandom

# A power of two, and a bound that rejects half of the draws.
BOUNDS = (16, 10, 2038074742, 1073741825, 1073741825, 1073741825)
JAVA = {
    0: (
        [11, 8, 516548029, 663681053, 251269761, 715581077],
        [-1.4198997926388122, 0.6492070824419385, -0.9326974581119112],
    ),
    -7: (
        [4, 7, 1445645590, 314447087, 677675436, 184135245],
        [-1.419203736133789, 0.04629581744883211, 0.41311635417042214],
    ),
    2**40 + 1: (
        [2, 8, 251496247, 1017576649, 957769342, 19094648],
        [-0.498047279484797, 1.0061967086497938, 1.2446863172003635],
    ),
}


@pytest.mark.parametrize("seed", JAVA)
def test_sequence_is_javas(seed):
    generator, (integers, gaussians) = JavaRandom(seed), JAVA[seed]
    assert [generator.next_int(bound) for bound in BOUNDS] == integers
    assert_allclose(generator.next_gaussians(3), gaussians, rtol=1e-15)


def test_gaussians_do_not_depend_on_how_many_are_drawn_at_once():
    whole, pieces = JavaRandom(1), JavaRandom(1)
    drawn = [x for count in (1, 0, 1, 3, 70_000, 2) for x in pieces.next_gaussians(count)]
    assert_array_equal(whole.next_gaussians(70_007), drawn)
    assert whole.next_int(1000) == pieces.next_int(1000)
