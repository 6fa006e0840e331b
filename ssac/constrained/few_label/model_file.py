"""The model file of groups: the seeds' classes, and the classifier that gives new rows their group."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ssac.constrained.few_label.clusterer import FewLabelClusterer
from ssac.core.archive import Arrays, Header, ModelFormat
from ssac.core.errors import SsacError
from ssac.learning.few_label.model_file import FORMAT as CLASSIFIER_FORMAT
from ssac.learning.few_label.model_file import ModelFile, build_model_file

FORMAT = ModelFormat("ssac groups", 1)


@dataclass
class GroupsFile:
    """`file` holds the clusterer's classifier, and the columns of a file that it needs."""

    clusterer: FewLabelClusterer
    file: ModelFile

    @classmethod
    def of(cls, clusterer: FewLabelClusterer) -> Self:
        return cls(clusterer, ModelFile.of(clusterer.classifier_))

    @classmethod
    def read(cls, path: Path) -> "GroupsFile":
        def build(header: Header, arrays: Arrays) -> GroupsFile:
            if (version := header["classifier"]["version"]) > CLASSIFIER_FORMAT.version:
                raise SsacError(f"{path}: its classifier has format version {version}. Upgrade ssac.")
            file, classes = build_model_file(header["classifier"], arrays), list(header["classes"])
            clusterer = FewLabelClusterer(len(file.classifier.classes_), text_model=file.classifier.text_model)
            clusterer.classes_ = np.array(classes, object if any(isinstance(c, str) for c in classes) else None)
            return cls(clusterer._adopt(file.classifier), file)

        return FORMAT.read(path, build)

    def to_bytes(self) -> bytes:
        """A class that JSON can't hold is stored as its name."""
        header, arrays = self.file.contents()
        classes = [c if isinstance(c, int | float) else str(c) for c in self.clusterer.classes_.tolist()]
        return FORMAT.pack({"classes": classes, "classifier": header}, arrays)
