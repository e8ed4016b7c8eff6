import shutil
import subprocess

import pytest

from mclib import _sources


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_pages_workflow_passes_actionlint():
    workflow = _sources.root() / ".github" / "workflows" / "pages.yml"
    done = subprocess.run(["actionlint", workflow], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout
