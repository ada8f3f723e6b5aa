"""What every algorithm shares."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingOutputDefinition,
    QgsProcessingOutputFile,
    QgsProcessingParameterFileDestination,
)

from geo_rough.errors import CancelledError, GeoRoughError, InputError, listening
from geo_rough.spelling import spelled_by
from geo_rough.workflow.output.holders import held_by

from ..forms.form import Form
from ..job import DialogWords, Job, Styling
from ..loaded import LoadedLayers

Work: TypeAlias = Callable[[Job], None]

CLASSIFY, STEP_BY_STEP, THEORY = "Classify", "Step by step", "Rough-set analysis"
CHECK, PLANNING = "Assess and explain", "Suitability and change"


def _refuse(problem: str, job: Job) -> None:
    raise InputError(problem)


class Algorithm(QgsProcessingAlgorithm):
    """The docstring of a subclass is its help."""

    key: ClassVar[str]
    title: ClassVar[str]
    section: ClassVar[str]

    def definitions(self) -> list[Any]:
        """Its parameters, and any further outputs."""
        raise NotImplementedError

    def plan(self, form: Form) -> Work:
        """Read the dialog on the main thread, and give the work for the background."""
        raise NotImplementedError

    def name(self) -> str:
        return self.key

    def displayName(self) -> str:
        return self.title

    def group(self) -> str:
        return self.section

    def groupId(self) -> str:
        return self.section.lower().replace(" ", "")

    def tags(self) -> list[str]:
        return ["rough sets", "rules", "classification", "machine learning", "land use"]

    def shortDescription(self) -> str:
        return self._paragraphs()[0]

    def shortHelpString(self) -> str:
        return "\n".join(self._paragraphs())

    def _paragraphs(self) -> list[str]:
        return [" ".join(each.split()) for each in (type(self).__doc__ or "").split("\n\n")]

    def icon(self) -> Any:
        return self.provider().icon() if self.provider() else super().icon()

    def flags(self) -> Any:
        return super().flags() | Qgis.ProcessingAlgorithmFlag.CanCancel

    def createInstance(self) -> "Algorithm":
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        for each in self.definitions():
            if isinstance(each, QgsProcessingOutputDefinition):
                self.addOutput(each)
            elif isinstance(each, QgsProcessingParameterFileDestination):
                # As a plain file: QGIS's batch dialog raises an error on every HTML output.
                self.addOutput(QgsProcessingOutputFile(each.name(), each.description()))
                self.addParameter(each, createOutput=False)
            else:
                self.addParameter(each)

    def prepareAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> bool:
        form = Form(self, parameters, context)
        loaded = LoadedLayers(context.project())
        try:
            with spelled_by(DialogWords()), held_by(loaded):
                work = self.plan(form)
        except GeoRoughError as error:
            # processing.run would lose the message of an error that is raised here.
            work = functools.partial(_refuse, str(error))
        self._planned = [(form.known, loaded, work)]
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: Any, feedback: Any
    ) -> dict[str, Any]:
        outcome = self._run(context, feedback)
        if isinstance(outcome, dict):
            return outcome
        # QGIS never frees this frame, and what it holds would keep the layers' files open.
        del parameters, context, feedback
        raise QgsProcessingException(outcome)

    def _run(self, context: Any, feedback: Any) -> dict[str, Any] | str:
        """Return the results, or the message of what was wrong."""
        # Taken off the algorithm, which a dialog keeps long after the run.
        known, loaded, work = self._planned.pop()
        job = Job(known, context, feedback)
        self._stylings: list[Styling] = []
        try:
            with spelled_by(DialogWords()), job.backend, listening(job.tell), held_by(loaded):
                work(job)
        except CancelledError:
            return {}
        except (GeoRoughError, PermissionError) as error:
            return str(error)
        self._stylings = job.stylings
        return job.results

    def postProcessAlgorithm(self, context: Any, feedback: Any) -> dict[str, Any]:
        for styling in self._stylings:
            styling.apply(context)
        return {}
