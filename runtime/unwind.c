/* The personality routine of the return stubs: it ends a call's time when an exception or a
 * cancellation passes through it.
 *
 * A process can hold several unwinders, and one's functions abort on another's context. So this
 * calls none, except where it must: LLVM's knows a frame by its stack pointer alone, takes a stub
 * for the handler when the stub's caller is, and aborts unless it is given somewhere to land. The
 * handler's module, being the caller, is linked with that unwinder. */
#include "runtime/frames.h"
#include "runtime/returns.h"
#include "runtime/system.h"

#include <unwind.h>

#pragma weak _Unwind_GetIP
#pragma weak _Unwind_SetGR
#pragma weak _Unwind_SetIP

_Unwind_Reason_Code unwind_personality(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class class,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *context);

static void *end_call(void *thread, void *stack)
{
    frames_drop_stale(thread, (uintptr_t)stack);
    frames_end_innermost(this_copy.hub, thread);
    return nullptr;
}

_Unwind_Reason_Code unwind_personality(int, _Unwind_Action actions, _Unwind_Exception_Class,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *context)
{
    if (!(actions & _UA_CLEANUP_PHASE))
        return _URC_CONTINUE_UNWIND;
    if (this_thread && this_thread->pulse->alive)
        shield_run(end_call, this_thread, __builtin_frame_address(0));
    if (!(actions & _UA_HANDLER_FRAME) || !_Unwind_SetIP)
        return _URC_CONTINUE_UNWIND;
    const uintptr_t site = returns_site_of(_Unwind_GetIP(context));
    _Unwind_SetGR(context, __builtin_eh_return_data_regno(0), (uintptr_t)exception);
    _Unwind_SetGR(context, __builtin_eh_return_data_regno(1), site);
    _Unwind_SetIP(context, (uintptr_t)arch_landing_pad);
    return _URC_INSTALL_CONTEXT;
}
