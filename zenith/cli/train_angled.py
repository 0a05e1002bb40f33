"""`zenith train classifier`, `haze` and `site`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from vision.errors import BadInput
from zenith.cli.train import Batch, Data, Seed, Steps, need_training_extra

Out = Annotated[Path, typer.Option(help="Where the models go.")]


def classifier(
    data: Data = Path("../shared/data"),
    out: Out = Path("runs/classifier"),
    steps: Steps = 5740,
    batch: Batch = 256,
    seed: Seed = 0,
) -> None:
    """Train the default classifier for angled views and export it as int8 ONNX."""
    need_training_extra()
    from vision.training.classifier import train_classifier
    from vision.training.loop import Plan

    train_classifier(data, out, Plan(steps, batch, seed=seed))
    print(f"Wrote glance.onnx and close-look.onnx, with their cards, to {out}.")


def haze(
    data: Data = Path("../shared/data"),
    out: Out = Path("runs/haze"),
    steps: Steps = 11_824,
    batch: Batch = 64,
    seed: Seed = 0,
) -> None:
    """Train mAlexNet, and AOD-Net in each of the haze paper's variants."""
    need_training_extra()
    from vision.training.haze import train_haze
    from vision.training.loop import Plan

    train_haze(data, out, Plan(steps, batch, 1e-3, seed))
    print(f"Wrote malexnet.onnx and aod-net.onnx to {out}, and every variant to {out}/variants.")


def site(
    folder: Annotated[Path, typer.Argument(help="Photos with a labels.json.")],
    kind: Annotated[
        Literal["tuned", "knn", "svm"],
        typer.Option(help="The default classifier's last layer, or colour histograms."),
    ] = "tuned",
    out: Annotated[Path, typer.Option(help="For --classifier.")] = Path("classifier.json"),
    split: Annotated[str | None, typer.Option(help="Only this split or site.")] = None,
) -> None:
    """Fit a classifier to your own labels, in seconds and without PyTorch."""
    import json

    from vision.classifiers.fitting import fit
    from vision.evaluation.cases import labelled, read_cases
    from vision.photos import write_file

    if out.suffix != ".json" or out.name == "labels.json":
        raise BadInput(f"--out needs a name of its own that ends in .json, not {out}.")
    document = fit(kind, labelled(read_cases(folder, split=split)))
    write_file(out, json.dumps(document).encode())
    if kind != "tuned":
        from vision.classifiers.histograms import Histograms

        folds = Histograms(document).cross_validated()
        print("Accuracy on each fold of these labels:", ", ".join(f"{f:.1%}" for f in folds))
    print(f"Wrote {out}. Use it with --view angled --classifier {out}")
