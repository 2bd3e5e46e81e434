"""Makes a virtual environment that sees this interpreter's packages, and adds those of the tests that it lacks."""

import site
import subprocess
import sys
import venv
from pathlib import Path

folder = Path(sys.argv[1])
requirements = Path(__file__).with_name("requirements.txt")
stamp = folder / "made_from"
wanted = f"{sys.executable}\n{sys.version}\n{requirements.read_text()}"

if not stamp.exists() or stamp.read_text() != wanted:
    venv.create(folder, clear=True, symlinks=True, with_pip=True)
    # Unlike the option system_site_packages, this also works from within another environment.
    own = next(folder.glob("lib/python*/site-packages"))
    lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
    (own / "base.pth").write_text("".join(lines))
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
    stamp.write_text(wanted)
