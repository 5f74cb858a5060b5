"""Lets the stock Slicer plugin's login dialog take the token as its password."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException

from textseg_app.server.access import is_token

router = APIRouter(prefix="/auth", include_in_schema=False)


@router.get("/")
def login_is_needed() -> dict[str, bool]:
    return {"enabled": True}


@router.post("/token")
def log_in(password: Annotated[str, Form()]) -> dict[str, str]:
    if not is_token(password):
        raise HTTPException(401, "The password must be the server's token.")
    return {"access_token": password, "token_type": "Bearer"}


@router.get("/token/valid")
def token_is_valid() -> dict[str, str]:
    """Only a request with the right token gets this far."""
    return {"username": "token"}
