.PHONY: races
races:
	$(MAKE) all BUILD=$(BUILD)/races CFLAGS='-O1 -g1 -fsanitize=thread' TUNING=
	tests/races/run.sh $(BUILD)/races/bin
