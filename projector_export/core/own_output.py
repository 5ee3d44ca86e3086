"""How to know what we wrote, so that it is never read back as data."""

from pathlib import Path

# In a run's folder.
EVENTS = "events.out.tfevents.0.projector-export"
WORKSPACE = ".projector-export"
# A plot's Software tag starts with this.
SOFTWARE = "projector-export"

_PNG_HEAD_BYTES = 256


def is_run(folder: Path) -> bool:
    return (folder / WORKSPACE).exists() or (folder / EVENTS).exists()


def is_plot(file: Path) -> bool:
    if file.suffix.lower() != ".png":
        return False
    try:
        with file.open("rb", buffering=0) as picture:
            return f"tEXtSoftware\0{SOFTWARE}".encode() in picture.read(_PNG_HEAD_BYTES)
    except OSError:
        return False
