"""Backing up, restoring and checking an installation."""

from pathlib import Path
from typing import Annotated

import typer

from vision.errors import BadInput
from zenith.cli.server import DataDir, start_django


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")], data_dir: DataDir = None
) -> None:
    """Save maps, history, users and site models to one file, also while Zenith runs."""
    _must_exist(data_dir)
    start_django(data_dir, migrate=False)
    from django.db import connection

    from zenith.backups import back_up

    if file.exists():
        raise BadInput(f"{file} exists already; choose another name.")
    if not connection.introspection.table_names():
        raise BadInput("There is nothing to back up here. Is --data-dir or DATABASE_URL right?")
    back_up(file)
    print(f"Backed up to {file}. It holds passwords and pictures: keep it private.")


def restore(
    file: Annotated[Path, typer.Argument(help="What `zenith backup` wrote.")],
    data_dir: DataDir = None,
) -> None:
    """Bring a backup into a new installation, on either database."""
    start_django(data_dir, migrate=False)
    from django.conf import settings
    from django.core.management import call_command

    from zenith import backups

    secret = backups.restore(file)
    (settings.DATA_DIR / "secret").write_text(secret)
    call_command("migrate", verbosity=0, skip_checks=True)
    print(f"Restored {file}.")


def doctor(
    data_dir: DataDir = None,
    quick: Annotated[bool, typer.Option("--quick", help="Only the queue and a worker.")] = False,
) -> None:
    """Check the database, the queue, the models, the disk and the cameras. Exits 1 on a fault."""
    _must_exist(data_dir)
    start_django(data_dir)
    from zenith.doctor import CHECKS, queue

    findings = [finding for check in ([queue] if quick else CHECKS) for finding in check()]
    for well, line in findings:
        print("ok   " if well else "FAULT", line)
    raise typer.Exit(0 if all(well for well, _ in findings) else 1)


def _must_exist(data_dir: Path | None) -> None:
    """Or a mistyped name would become a new, healthy installation."""
    if data_dir and not data_dir.expanduser().is_dir():
        raise BadInput(f"There is no folder {data_dir}. Is --data-dir right?")
