package tlafuzz.rewrite;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.AccessFlag;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds and numbers the classes whose initialisation has to be repeated for each run. */
final class StaticOwners {
    private final SortedMap<String, ClassModel> classes;
    private final Map<String, Integer> numbers = new LinkedHashMap<>();

    /** Takes the checker's own classes, by internal name. */
    StaticOwners(SortedMap<String, ClassModel> classes) {
        this.classes = classes;
        classes.forEach((name, model) -> {
            if (needsReset(model)) {
                numbers.put(name, numbers.size());
            }
        });
    }

    /** Whether a field is static and not a compile-time constant. */
    static boolean holdsState(FieldModel field) {
        return field.flags().has(AccessFlag.STATIC) && field.findAttribute(Attributes.constantValue()).isEmpty();
    }

    Optional<Integer> numberOf(ClassEntry type) {
        return Optional.ofNullable(numbers.get(type.asInternalName()));
    }

    /** The class that declares a field, which is the one that an access initialises. */
    Optional<ClassEntry> declarer(ClassEntry named, String field) {
        ClassModel model = classes.get(named.asInternalName());
        if (model == null) {
            return Optional.empty();
        }
        if (model.fields().stream().anyMatch(candidate -> candidate.fieldName().equalsString(field))) {
            return Optional.of(named);
        }
        return Stream.concat(model.interfaces().stream(), model.superclass().stream())
                .flatMap(parent -> declarer(parent, field).stream())
                .findFirst();
    }

    /** The names of the classes to reset, one a line, in the order of their numbers. */
    String table() {
        return numbers.keySet().stream().map(name -> name.replace('/', '.')).collect(Collectors.joining("\n"));
    }

    /** Whether a class is initialised anew for each run. Even without fields, an initialiser may have side effects. */
    private boolean needsReset(ClassModel model) {
        if (model == null || model.flags().has(AccessFlag.ENUM) || model.flags().has(AccessFlag.SYNTHETIC)) {
            return false;
        }
        return model.methods().stream().anyMatch(m -> m.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME))
                || model.fields().stream().anyMatch(StaticOwners::holdsState)
                || model.superclass().filter(parent -> needsReset(classes.get(parent.asInternalName()))).isPresent();
    }
}
