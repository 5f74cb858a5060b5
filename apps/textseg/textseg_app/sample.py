"""The real radiograph that installs with `pydicom-data`."""

from importlib.resources import files
from pathlib import Path

SAMPLE_IMAGE = Path(str(files("data_store") / "data" / "RG1_UNCR.dcm"))
SAMPLE_TEXT = "Patchy opacities in the middle and lower zones of both lungs. No pneumothorax."
