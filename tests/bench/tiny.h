long tiny(long value);
