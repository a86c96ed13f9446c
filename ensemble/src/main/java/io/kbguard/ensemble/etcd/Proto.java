package io.kbguard.ensemble.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A protobuf message by field numbers. The few that are needed do not repay generated code. */
record Proto(UnknownFieldSet fields) {
  static final Proto EMPTY = new Proto(UnknownFieldSet.getDefaultInstance());

  static Proto parse(ByteString bytes) throws IOException {
    return new Proto(UnknownFieldSet.parseFrom(bytes));
  }

  Proto with(int field, long value) {
    return with(field, UnknownFieldSet.Field.newBuilder().addVarint(value));
  }

  Proto with(int field, String value) {
    return with(
        field,
        UnknownFieldSet.Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(value)));
  }

  private Proto with(int field, UnknownFieldSet.Field.Builder value) {
    return new Proto(fields.toBuilder().addField(field, value.build()).build());
  }

  long number(int field) {
    return fields.getField(field).getVarintList().stream().findFirst().orElse(0L);
  }

  List<Long> numbers(int field) {
    return fields.getField(field).getVarintList();
  }

  boolean has(int field) {
    return fields.hasField(field);
  }

  List<String> strings(int field) {
    return fields.getField(field).getLengthDelimitedList().stream()
        .map(ByteString::toStringUtf8)
        .toList();
  }

  String string(int field) {
    return strings(field).stream().findFirst().orElse("");
  }

  List<Proto> messages(int field) throws IOException {
    List<Proto> messages = new ArrayList<>();
    for (ByteString bytes : fields.getField(field).getLengthDelimitedList()) {
      messages.add(parse(bytes));
    }
    return messages;
  }

  Proto message(int field) throws IOException {
    return messages(field).stream().findFirst().orElse(EMPTY);
  }
}
