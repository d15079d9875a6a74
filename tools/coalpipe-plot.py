"""coalpipe-plot: pictures of the tables that the other tools print."""

import signal
import sys

from coalpipe.plot import PlotError, options


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    chosen = options.parse()
    try:
        from coalpipe.plot import command

        command.run(chosen)
    except ModuleNotFoundError as error:
        sys.exit(f"coalpipe-plot: {error}; run: pip install matplotlib pandas")
    except (PlotError, OSError) as error:
        sys.exit(f"coalpipe-plot: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
