"""Words that are searchable like any other, but count for little beside others."""

STOP_WORDS = frozenset(
    "a an and are as at be but by can could did do does for from had has have how i if in into is it its me "
    "my of on or should so than that the their then there these this to was we were what when where which "
    "who why will with would you your".split()
)
