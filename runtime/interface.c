/* What a program asks through wrap.h. */
#include "runtime/public/wrap.h"

#include "runtime/names.h"
#include "runtime/regions.h"
#include "runtime/services.h"
#include "runtime/teams.h"

static WrapDescriptor *label_of_adopted_work(Hub *hub)
{
    return names_label(hub, (Span){"adopted work", WRAP_LONGEST_NAME});
}

WrapContext wrapcc1_ask(WrapQuestion question, const void *object, const char *name, size_t size,
                        const void *site)
{
    Hub *hub = this_copy.hub;
    if (!hub)
        return nullptr;
    const Span text = {name, size};
    WrapDescriptor *label = question <= WRAP_ASK_END ? names_label(hub, text) : nullptr;
    const uintptr_t place = (uintptr_t)(site ? site : __builtin_return_address(0));
    WrapTeam team = {};
    switch (question) {
    case WRAP_ASK_BEGIN:
        regions_open(label, place);
        break;
    case WRAP_ASK_END:
        if (label)
            regions_close(label);
        break;
    case WRAP_ASK_PAUSE:
    case WRAP_ASK_RESUME:
        services.pause(question == WRAP_ASK_PAUSE);
        break;
    case WRAP_ASK_NAME:
        names_set_object(hub, (uintptr_t)object, text);
        break;
    case WRAP_ASK_CONTEXT:
        teams_begin(&team);
        break;
    case WRAP_ASK_ADOPT:
        teams_adopt(object);
        regions_open(label_of_adopted_work(hub), place);
        break;
    case WRAP_ASK_RELEASE:
        regions_close(label_of_adopted_work(hub));
        teams_release();
    }
    return team.place;
}
