"""What `monailabel start_server --app` loads."""

from textseg_app.server.app import TextsegApp

__all__ = ["TextsegApp"]
