# A job starts in standby, is measured for two seconds while it is watched, and runs on.
export WRAP_OUT = wrap-search

run: search.wrapped
	rm -rf $(WRAP_OUT) stop.out
	WRAP_MODE=standby ./search.wrapped & \
	sleep 1 && wrapprof control $(WRAP_OUT) --mode=profile && \
	sleep 1 && wrapprof top $(WRAP_OUT) | cat && \
	wrapprof control $(WRAP_OUT) --mode=standby; \
	status=$$?; touch stop.out; wait; exit $$status
	wrapprof $(WRAP_OUT)

search.wrapped: search.c
	wrapcc --wrap=gmp $(CC) -std=gnu23 -O2 -g $< -lgmp -o $@

clean:
	rm -rf *.wrapped *.out wrap-*

.PHONY: run clean
