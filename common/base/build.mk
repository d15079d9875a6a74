EXTRA_LIBS += -ldeflate
