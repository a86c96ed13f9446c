package io.kbguard.engines.etcd.storage;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;
import java.util.Optional;

/**
 * One record of a write-ahead log. No Java classes are published for etcd's {@code walpb}, {@code
 * snappb} and {@code raftpb}, so this file holds the numbers of the few fields that are read.
 *
 * @param data the message in it, whose kind follows from the type
 */
record WalRecord(long type, UnknownFieldSet data) {
  static final int METADATA = 1;
  static final int ENTRY = 2;
  static final int STATE = 3;
  static final int SNAPSHOT = 5;

  private static final int CONF_CHANGE = 1;

  /** An entry that changes the members. */
  record ConfChange(long type, long member) {
    static final int ADD_VOTER = 0;
    static final int REMOVE = 1;
    static final int ADD_LEARNER = 3;
  }

  /** A {@code .snap} file, whose {@code store} is the v2 store as JSON. */
  record SnapFile(long index, List<Long> voters, List<Long> learners, String store) {
    static SnapFile parse(byte[] file) throws InvalidProtocolBufferException {
      UnknownFieldSet snapshot = message(UnknownFieldSet.parseFrom(file), 2);
      UnknownFieldSet metadata = message(snapshot, 2);
      UnknownFieldSet members = message(metadata, 1);
      return new SnapFile(
          number(metadata, 2),
          members.getField(1).getVarintList(),
          members.getField(2).getVarintList(),
          bytes(snapshot, 1).toStringUtf8());
    }
  }

  static WalRecord parse(byte[] frame) throws InvalidProtocolBufferException {
    UnknownFieldSet record = UnknownFieldSet.parseFrom(frame);
    return new WalRecord(number(record, 1), message(record, 3));
  }

  WalMetadata metadata() {
    return new WalMetadata(number(data, 1), number(data, 2));
  }

  /**
   * Returns the index of an entry or of a snapshot, or the last one that a state calls committed.
   */
  long index() {
    return number(data, type == SNAPSHOT ? 1 : 3);
  }

  /** Returns the change of members that an entry makes, if it makes one. */
  Optional<ConfChange> confChange() throws InvalidProtocolBufferException {
    if (number(data, 1) != CONF_CHANGE) {
      return Optional.empty();
    }
    UnknownFieldSet change = message(data, 4);
    return Optional.of(new ConfChange(number(change, 2), number(change, 3)));
  }

  /** Whether an entry is a v3 request, which has a header (100), with a put (4) or a txn (6). */
  boolean isClientWrite() throws InvalidProtocolBufferException {
    UnknownFieldSet request = message(data, 4);
    return request.hasField(100) && (request.hasField(4) || request.hasField(6));
  }

  private static long number(UnknownFieldSet message, int field) {
    return message.getField(field).getVarintList().stream().findFirst().orElse(0L);
  }

  private static ByteString bytes(UnknownFieldSet message, int field) {
    return message.getField(field).getLengthDelimitedList().stream()
        .findFirst()
        .orElse(ByteString.EMPTY);
  }

  private static UnknownFieldSet message(UnknownFieldSet message, int field)
      throws InvalidProtocolBufferException {
    return UnknownFieldSet.parseFrom(bytes(message, field));
  }
}
