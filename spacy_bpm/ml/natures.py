"""Each bit is something an entity can be. A chain is consistent while its mentions share one."""

MALE, FEMALE, THEY_PERSON, THING, COLLECTIVE, PLURAL = (1 << bit for bit in range(6))
PERSON = MALE | FEMALE | THEY_PERSON
ANYTHING = PERSON | THING | COLLECTIVE | PLURAL
