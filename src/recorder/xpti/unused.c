/* A runtime drops a dispatcher that lacks one name. These serve subscribers, of which this
 * dispatcher has none, or need no work from it. Each ignores its arguments. */
#include "recorder/hooks.h"
#include "recorder/xpti/xpti.h"

#define ANSWER(name, value)     \
    EXPORTED int64_t name(void) \
    {                           \
        return value;           \
    }

ANSWER(xptiFrameworkInitialize, XPTI_SUCCESS)
ANSWER(xptiFrameworkFinalize, XPTI_SUCCESS)
ANSWER(xptiFinalize, XPTI_SUCCESS)
ANSWER(xptiUnregisterStream, XPTI_SUCCESS)
ANSWER(xptiUnstashTuple, XPTI_SUCCESS)
ANSWER(xptiForceSetTraceEnabled, XPTI_SUCCESS)
ANSWER(xptiEnableTracepointScopeNotification, XPTI_SUCCESS)
ANSWER(xptiSetDefaultEventType, XPTI_SUCCESS)
ANSWER(xptiSetDefaultStreamID, XPTI_SUCCESS)
ANSWER(xptiSetDefaultTraceType, XPTI_SUCCESS)

ANSWER(xptiRegisterCallback, XPTI_NOT_FOUND)
ANSWER(xptiUnregisterCallback, XPTI_NOT_FOUND)
ANSWER(xptiGetStashedTuple, XPTI_NOT_FOUND)

/* False, NULL, or the id that names nothing. */
ANSWER(xptiCheckTracepointScopeNotification, 0)
ANSWER(xptiGetDefaultEventType, 0)
ANSWER(xptiGetDefaultStreamID, 0)
ANSWER(xptiGetDefaultTraceType, 0)
ANSWER(xptiRegisterUserDefinedEventType, 0)
ANSWER(xptiRegisterUserDefinedTracePoint, 0)
ANSWER(xptiFindEvent, 0)
ANSWER(xptiLookupEvent, 0)
ANSWER(xptiLookupPayload, 0)
ANSWER(xptiLookupString, 0)
ANSWER(xptiQueryMetadata, 0)
ANSWER(xptiRegisterString, -1)

EXPORTED struct xpti_object xptiLookupObject(void)
{
    return (struct xpti_object){0};
}
