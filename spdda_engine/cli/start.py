"""The entry point, which loads nothing until Ctrl+C is taken care of."""


def main() -> None:
    try:
        from spdda_engine.cli import app

        app.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
