"""Land-use change: rules for each transition between two maps, and maps of their potential."""

from .job import LEARNER_OPTIONS, NOT_FOR_DRIVERS, Change, ChangeResult, change_job

__all__ = ["LEARNER_OPTIONS", "NOT_FOR_DRIVERS", "Change", "ChangeResult", "change_job"]
