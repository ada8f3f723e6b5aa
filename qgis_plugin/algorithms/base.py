"""What every algorithm shares."""

import difflib
import functools
from collections.abc import Iterable
from typing import Any, ClassVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingOutputDefinition,
    QgsProcessingOutputFile,
    QgsProcessingParameterFileDestination,
)

from geo_rough.errors import CancelledError, GeoRoughError, InputError, listening
from geo_rough.names import listing
from geo_rough.spelling import spelled_by
from geo_rough.workflow import held_by

from ..forms.form import Form
from ..job import DialogWords, Job, Styling, Work
from ..loaded import LoadedLayers

# The groups of the toolbox.
CLASSIFY = "Classify"
STEP_BY_STEP = "Step by step"
THEORY = "Rough-set analysis"
CHECK = "Assess and explain"
PLANNING = "Suitability and change"


def _refuse(problem: str, job: Job) -> None:
    raise InputError(problem)


class Algorithm(QgsProcessingAlgorithm):
    """An algorithm of the toolbox. The docstring of a subclass is its help.

    Attributes
    ----------
    key : str
        Its name in scripts, after `georough:`.
    title : str
    section : str
        Its group in the toolbox.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    section: ClassVar[str]

    def definitions(self) -> list[Any]:
        """Return the parameters, and any further outputs."""
        raise NotImplementedError

    def plan(self, form: Form) -> Work:
        """Read the dialog on the main thread, and return the work for the background."""
        raise NotImplementedError

    def name(self) -> str:
        """Return the name in scripts."""
        return self.key

    def displayName(self) -> str:
        """Return the name in the toolbox."""
        return self.title

    def group(self) -> str:
        """Return the group's name in the toolbox."""
        return self.section

    def groupId(self) -> str:
        """Return the group's name in scripts."""
        return self.section.lower().replace(" ", "")

    def tags(self) -> list[str]:
        """Return the words by which the toolbox's search finds the algorithm."""
        return ["rough sets", "rules", "classification", "machine learning", "land use"]

    def shortDescription(self) -> str:
        """Return the tooltip, which is the first paragraph of the help."""
        return self._paragraphs()[0]

    def shortHelpString(self) -> str:
        """Return the help beside the dialog."""
        return "\n".join(self._paragraphs())

    def _paragraphs(self) -> list[str]:
        help = type(self).__doc__ or ""
        return [" ".join(paragraph.split()) for paragraph in help.split("\n\n")]

    def icon(self) -> Any:
        """Return the provider's icon."""
        return self.provider().icon() if self.provider() else super().icon()

    def flags(self) -> Any:
        """Return QGIS's flags, with the one that enables Cancel."""
        return super().flags() | Qgis.ProcessingAlgorithmFlag.CanCancel

    def createInstance(self) -> "Algorithm":
        """Return a fresh algorithm, as QGIS wants one for each run."""
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        """Add the parameters and the outputs."""
        for definition in self.definitions():
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            elif isinstance(definition, QgsProcessingParameterFileDestination):
                # As a plain file: QGIS's batch dialog raises an error on every HTML output.
                self.addOutput(QgsProcessingOutputFile(definition.name(), definition.description()))
                self.addParameter(definition, createOutput=False)
            else:
                self.addParameter(definition)

    def checkParameterValues(self, parameters: dict[str, Any], context: Any) -> tuple[bool, str]:
        """Return whether the values will do, and if not why. A misspelt name is told first."""
        try:
            self._check_names(parameters)
        except InputError as error:
            return False, str(error)
        are_valid, problem = super().checkParameterValues(parameters, context)
        return are_valid, problem

    def _check_names(self, names: Iterable[str]) -> None:
        """Raise for a parameter that the algorithm does not have, which Processing would ignore."""
        known_names = [definition.name() for definition in self.parameterDefinitions()]
        for name in names:
            if name in known_names:
                continue
            similar = difflib.get_close_matches(name.upper(), known_names, n=1, cutoff=0.75)
            if similar:
                cure = f"did you mean {similar[0]}?"
            else:
                cure = f"use one of: {listing(known_names, len(known_names))}"
            raise InputError(f"{self.key} has no parameter {name!r}; {cure}")

    def prepareAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> bool:
        """Plan the work, on the main thread."""
        form = Form(self, parameters, context)
        loaded = LoadedLayers(context.project())
        try:
            # A background task comes here without `checkParameterValues`.
            self._check_names(parameters)
            with spelled_by(DialogWords(self)), held_by(loaded):
                work = self.plan(form)
        except GeoRoughError as error:
            # processing.run would lose the message of an error that is raised here.
            work = functools.partial(_refuse, str(error))
        self._planned = (form.known, loaded, work)
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: Any, feedback: Any
    ) -> dict[str, Any]:
        """Do the planned work, in the background, and return its results."""
        outcome = self._run(context, feedback)
        if isinstance(outcome, dict):
            return outcome
        # QGIS never frees this frame, and what it holds would keep the layers' files open.
        del parameters, context, feedback
        raise QgsProcessingException(outcome)

    def _run(self, context: Any, feedback: Any) -> dict[str, Any] | str:
        """Return the results, or the message of what was wrong."""
        known, loaded, work = self._planned
        # A dialog keeps the algorithm long after the run, and must not keep its layers.
        del self._planned
        job = Job(known, context, feedback)
        self._stylings: list[Styling] = []
        try:
            with (
                spelled_by(DialogWords(self)),
                job.backend,
                listening(job.log_warning),
                held_by(loaded),
            ):
                work(job)
        except CancelledError:
            return {}
        except (GeoRoughError, PermissionError) as error:
            return str(error)
        self._stylings = job.stylings
        return job.results

    def postProcessAlgorithm(self, context: Any, feedback: Any) -> dict[str, Any]:
        """Style the results, on the main thread."""
        for styling in self._stylings:
            styling.apply(context)
        return {}
