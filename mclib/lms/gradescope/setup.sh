#!/usr/bin/env bash
# Install the instructor's version of Python, and the grader with the instructor's versions of all packages.
set -euo pipefail
umask 022
unset PYTHONDONTWRITEBYTECODE
source=$(cd "$(dirname "$0")" && pwd)
[ -d "$source/class" ] || source=/autograder/source
base=$(dirname "$source")
chmod 755 "$base"
chmod 700 "$source"

python3 -m pip --version >/dev/null 2>&1 || apt-get install -y python3-pip
python3 -m pip install --quiet --upgrade --target "$base/tools" uv
uv="$base/tools/bin/uv"
version=$(cat "$source/python-version")

# A submission runs as another user, who has to read Python: so it may not lie in root's home.
export UV_PYTHON_INSTALL_DIR="$base/python"
"$uv" venv --quiet --clear --no-project --python "$version" "$base/venv"
prefix=$("$base/venv/bin/python" -c 'import sys; print(sys.base_prefix)')
if ((EUID == 0)) && ! setpriv --reuid 65534 --regid 65534 --clear-groups test -r "$prefix/lib"; then
  mkdir -p "$base/python"
  (cd "$prefix" && tar -c --exclude site-packages --exclude test --exclude '*.a' --exclude '*.opt-?.pyc' \
    "bin/python$version" lib) | tar -x -C "$base/python"
  "$uv" venv --quiet --clear --no-project --python "$base/python/bin/python$version" "$base/venv"
fi
"$uv" pip install --quiet --python "$base/venv" --constraint "$source/constraints.txt" \
  --requirement "$source/requirements.txt" "$source"/*.whl

# What is compiled now need not be compiled for each submission.
"$base/venv/bin/python" -P -c 'import mclib.lms.gradescope.run, ipykernel.zmqshell, matplotlib.pyplot, sympy'
