$(BUILD)/obj/common/popgen/rare_loss.o: common/popgen/weights/loss.f32
