"""`textseg serve`."""

import shutil
import socket
import sys
from argparse import Namespace, _SubParsersAction
from pathlib import Path

import textseg
from textseg import InputError
from textseg_app.addresses import is_loopback
from textseg_app.places import check_studies, home, sample_studies

_MAIN = "from textseg_app.server.app import TextsegApp\n"


def register(commands: _SubParsersAction) -> None:
    serve = commands.add_parser("serve", help="start the MONAI Label server")
    serve.add_argument(
        "-s", "--studies", help="a folder of images or a DICOMweb URL; default: the sample"
    )
    serve.add_argument(
        "-m",
        "--model",
        action="append",
        default=[],
        help="a model of your own, to serve in place of the shipped one",
    )
    serve.add_argument("-p", "--port", type=int, default=8000)
    serve.add_argument("--host", default="127.0.0.1", help="any other needs TEXTSEG_TOKEN")
    serve.set_defaults(run=run_serve)


def run_serve(options: Namespace) -> None:
    from textseg.catalogue import find_model
    from textseg.files import staged
    from textseg_app.sample import SAMPLE_IMAGE
    from textseg_app.server.access import TOKEN_VARIABLE, login_is_configured

    if not is_loopback(options.host) and not login_is_configured():
        raise InputError(f"Serving other machines needs a token. Set {TOKEN_VARIABLE} first.")
    check_studies(options.studies)
    _check_port(options.host, options.port)
    folders = [find_model(model).resolve() for model in options.model]
    models = {textseg.load(folder, "cpu").config.name: folder for folder in folders}

    # MONAI Label writes into the app's folder, so it cannot be the installed package.
    with staged(home() / "app" / "main.py") as draft:
        draft.write_text(_MAIN, encoding="utf-8")
    studies = options.studies or str(sample_studies())
    if not options.studies and not Path(studies, "sample.dcm").exists():
        with staged(Path(studies, "sample.dcm")) as draft:
            shutil.copyfile(SAMPLE_IMAGE, draft)

    print(f"Starting http://{options.host}:{options.port} for {studies}", file=sys.stderr)
    from monailabel.main import Main

    launcher = Main(loglevel="WARNING")
    arguments = ["start_server", "--app", home() / "app", "--studies", studies]
    arguments += ["--host", options.host, "--port", options.port]
    for name, folder in models.items():
        arguments += ["--conf", name, folder]
    launcher.action_start_server(launcher.args_parser().parse_args(map(str, arguments)))


def _check_port(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Try another --port."
        ) from error
