"""Where the rest of the app joins the flow from frame to state."""

from django.dispatch import Signal

states_changed = Signal()
"""`lot`, `states` (saved, each with its `space`) and `at`. Sent while the lot is locked."""

time_passed = Signal()
"""`lot` and `now`, once `lot.due_at` has come. Sent while the lot is locked; a receiver that
has more to do later calls `lot.wake_at`."""

clock_set_back = Signal()
"""`lot` and `now`. Sent while the lot is locked, when what it has stored lies in the future."""

frame_analysed = Signal()
"""`camera`, `image` (as decoded), `look` and `at`. Sent in the worker, before its claim ends."""

beat_heard = Signal()
"""`now`. Sent in a worker every few seconds, and perhaps in several workers at once."""
