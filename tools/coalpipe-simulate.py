"""coalpipe-simulate: a phased VCF whose true genealogy and variant ages are known."""

import sys

from coalpipe.simulate import SimulationError, options


def main() -> None:
    chosen = options.parse()
    try:
        from coalpipe.simulate import command

        command.run(chosen)
    except ModuleNotFoundError as error:
        sys.exit(f"coalpipe-simulate: {error}; run: pip install msprime")
    except (SimulationError, OSError) as error:
        sys.exit(f"coalpipe-simulate: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
