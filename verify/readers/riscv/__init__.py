"""The reader of RV32IMC assembly, with Zbb and Zbc."""
