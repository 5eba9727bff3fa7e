"""AWS's variables, read from the visit: boto3 would not see those of a listed harvest."""

from catalog.sources.services.visit import Visit


def setting(visit: Visit, *names: str) -> str | None:
    return next((text for name in names if (text := visit.environment.get(f"AWS_{name}", "").strip())), None)


def endpoint_of(visit: Visit, service: str) -> str | None:
    return setting(visit, f"ENDPOINT_URL_{service.upper()}", "ENDPOINT_URL")


def credentials(visit: Visit) -> dict[str, str | None]:
    """As `boto3.Session` takes them."""
    secrets = {
        f"aws_{name}": visit.hide(value) if (value := setting(visit, name.upper())) else None
        for name in ("access_key_id", "secret_access_key", "session_token")
    }
    return secrets | {"profile_name": setting(visit, "PROFILE")}
