"""Words that are searchable like any other, but count for little beside others."""

import re

STOP_WORDS = frozenset(
    "a am an and are as at be been but by can could did do does for from had has have how i if in into is it "
    "its me my of on or should so than that the their then there these this to was we were what when where "
    "which who why will with would you your".split()
)
# Cut at the apostrophe, these would leave rare words: "don", "t", "m".
CONTRACTION = re.compile(r"\W*(\w+n['’]t|(i|it|that|there|we|what|you)['’]\w\w?)\W*", re.IGNORECASE)
