"""The one state machine. Every sensor ends at `record`, and every reader starts at `current`."""

from parking.state.ledger import adjust, current, forget, locked, record, set_override

__all__ = ["adjust", "current", "forget", "locked", "record", "set_override"]
