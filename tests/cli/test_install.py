"""`make` installs with uv, from where the user's pip would."""

import os
import subprocess
import sys

import install


def test_uv_is_given_the_index_that_pip_is_set_to_use(tmp_path):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = https://a.example/simple\nextra-index-url =\n  https://b.example\n  https://c.example\n"
        "trusted-host = a.example\n[install]\nindex-url = https://d.example/simple?a=b\n[download]\nproxy = unused\n"
    )
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")} | {
        "PIP_CONFIG_FILE": str(tmp_path / "pip.conf"),
        "PIP_TRUSTED_HOST": "d.example",
        "PIP_FIND_LINKS": f"{tmp_path} {tmp_path / 'missing'}",
    }
    listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], env=variables, text=True)
    assert (
        install._uv_variables(install._pip_settings(listing)).items()
        >= {
            "UV_DEFAULT_INDEX": "https://d.example/simple?a=b",
            "UV_INDEX": "https://b.example https://c.example",
            "UV_INSECURE_HOST": "d.example",
            "UV_FIND_LINKS": str(tmp_path),
        }.items()
    )
