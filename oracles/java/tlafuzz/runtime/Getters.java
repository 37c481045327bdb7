package tlafuzz.runtime;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Calls a checker's methods by name, since the worker is compiled without the checker. */
final class Getters {
    private static final ClassValue<Map<String, Method>> BY_NAME = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            Map<String, Method> getters = new HashMap<>();
            for (Method method : type.getMethods()) {
                if (method.getParameterCount() == 0 && method.trySetAccessible()) {
                    getters.put(method.getName(), method);
                }
            }
            return getters;
        }
    };

    private Getters() {}

    /** The result of a public method without arguments. It is null if the target is, or has no such method. */
    static Object call(Object target, String name) {
        Method getter = target == null ? null : BY_NAME.get(target.getClass()).get(name);
        try {
            return getter == null ? null : getter.invoke(target);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }
}
