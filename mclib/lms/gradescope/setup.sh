#!/usr/bin/env bash
# Install the instructor's version of Python, and the grader with the instructor's versions of all packages.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
[ -d "$source/class" ] || source=/autograder/source
base=$(dirname "$source")
chmod 700 "$source"

python3 -m pip --version >/dev/null 2>&1 || apt-get install -y python3-pip
python3 -m pip install --quiet --upgrade --target "$base/tools" uv
# Outside the source folder and root's home, since a submission has to read these.
export UV_PYTHON_INSTALL_DIR="$base/python"
"$base/tools/bin/uv" venv --quiet --clear --python "$(cat "$source/python-version")" "$base/venv"
"$base/tools/bin/uv" pip install --quiet --python "$base/venv" --constraint "$source/constraints.txt" \
  --requirement "$source/requirements.txt" "$source"/*.whl

# What is compiled now need not be compiled for each submission.
"$base/venv/bin/python" -P -c 'import mclib.lms.gradescope.run, ipykernel.zmqshell, matplotlib.pyplot, sympy'
