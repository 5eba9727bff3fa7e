"""The garbage collector's setting for a process that folds or traces."""

import gc

# More than a batch of events keeps alive at once: a collection in the middle of one stalls every reader.
_OBJECTS_BETWEEN_COLLECTIONS = 120_000


def collect_seldom() -> None:
    """Call it once the modules are loaded. Each collection would otherwise scan them too."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
