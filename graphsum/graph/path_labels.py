"""The labels that a path is written in."""

# 0 is padding. Role r has the label FIRST_ROLE + 2r along its edge, and the next one against it.
SELF, TOO_FAR, UNCONNECTED, TO_GLOBAL, FROM_GLOBAL, FIRST_ROLE = range(1, 7)


def num_labels(num_roles: int) -> int:
    """The size of an embedding for path labels. Edges without a role have role 0."""
    return FIRST_ROLE + 2 * max(1, num_roles)
