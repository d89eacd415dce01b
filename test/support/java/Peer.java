import java.util.*;
import java.util.concurrent.*;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/** ActiveMQ's own JMS client, as the other end. Arguments: URL, user, password, command, queue, and its own. */
public class Peer {
  static final String TEXT = "plain \u00e9\u20ac \ud83d\ude00 \0 end";
  static ActiveMQConnectionFactory factory;
  static Connection connection;

  public static void main(String[] args) throws Exception {
    factory = new ActiveMQConnectionFactory(args[1], args[2], args[0]);
    connection = factory.createConnection();
    connection.start();
    Session session = newSession();
    Destination queue = session.createQueue(args[4]);
    switch (args[3]) {
      case "send-samples" -> sendSamples(session, queue);
      case "describe" -> describe(session, queue, Integer.parseInt(args[5]));
      case "ask" -> ask(session, queue);
      case "measure" -> measure(queue);
      default -> throw new IllegalArgumentException(args[3]);
    }
    connection.close();
  }

  static Session newSession() throws JMSException {
    return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  static Map<String, Object> primitives() {
    return Map.of(
        "aBoolean", true, "aByte", (byte) -8, "aShort", (short) -300, "anInt", -70000,
        "aLong", 9007199254740993L, "aFloat", 1.1f, "aDouble", 0.1 + 0.2, "aString", TEXT);
  }

  static void sendSamples(Session session, Destination queue) throws JMSException {
    TextMessage text = session.createTextMessage(TEXT);
    for (var entry : primitives().entrySet()) text.setObjectProperty(entry.getKey(), entry.getValue());
    text.setStringProperty("JMSXGroupID", "group");
    text.setJMSCorrelationID("from-java");
    text.setJMSType("Sample");
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(new byte[] {0, -1, 127});
    MapMessage map = session.createMapMessage();
    for (var entry : primitives().entrySet()) map.setObject(entry.getKey(), entry.getValue());
    map.setChar("aChar", '\u20ac');
    map.setBytes("bytes", new byte[] {1, 2});
    map.setObject("nested", Map.of("list", List.of(1, "two")));
    map.setString("long", TEXT.repeat(5000));
    StreamMessage stream = session.createStreamMessage();
    for (Object item : new Object[] {7, "seven", 7.5, false}) stream.writeObject(item);
    MessageProducer producer = session.createProducer(queue);
    producer.setPriority(7);
    for (Message message : List.of(text, bytes, map, stream, session.createObjectMessage("object"), session.createMessage())) {
      producer.send(message);
    }
  }

  /** Prints each message on a line: its kind, body, headers and properties, with their Java types. */
  static void describe(Session session, Destination queue, int count) throws JMSException {
    MessageConsumer consumer = session.createConsumer(queue);
    for (int index = 0; index < count; index++) {
      Message message = consumer.receive(60_000);
      Map<String, Object> properties = new TreeMap<>();
      for (Object name : Collections.list((Enumeration<?>) message.getPropertyNames())) {
        properties.put((String) name, message.getObjectProperty((String) name));
      }
      System.out.println(String.join(" | ", bodyOf(message), show(properties), message.getJMSCorrelationID(),
          message.getJMSType(), "priority " + message.getJMSPriority(), "mode " + message.getJMSDeliveryMode()));
    }
  }

  static String bodyOf(Message message) throws JMSException {
    if (message instanceof TextMessage text) return "text " + show(text.getText());
    if (message instanceof BytesMessage bytes) {
      byte[] content = new byte[(int) bytes.getBodyLength()];
      bytes.readBytes(content);
      return "bytes " + show(content);
    }
    if (message instanceof MapMessage map) {
      Map<String, Object> entries = new TreeMap<>();
      for (Object name : Collections.list((Enumeration<?>) map.getMapNames())) {
        entries.put((String) name, map.getObject((String) name));
      }
      return "map " + show(entries);
    }
    if (!(message instanceof StreamMessage stream)) return "empty";
    List<Object> items = new ArrayList<>();
    try {
      while (true) items.add(stream.readObject());
    } catch (MessageEOFException end) {
      return "stream " + show(items);
    }
  }

  static String show(Object value) {
    if (value instanceof byte[] bytes) return HexFormat.of().formatHex(bytes);
    if (value instanceof List<?> list) return list.stream().map(Peer::show).toList().toString();
    if (value instanceof Map<?, ?> map) {
      return new TreeMap<>(map).entrySet().stream().map(each -> each.getKey() + "=" + show(each.getValue())).toList().toString();
    }
    return value == null ? "null" : value.getClass().getSimpleName() + ":" + value;
  }

  static void ask(Session session, Destination queue) throws JMSException {
    Message request = session.createTextMessage("question");
    request.setJMSReplyTo(session.createTemporaryQueue());
    session.createProducer(queue).send(request);
    Message reply = session.createConsumer(request.getJMSReplyTo()).receive(60_000);
    System.out.println(bodyOf(reply) + " " + request.getJMSMessageID().equals(reply.getJMSCorrelationID()));
  }

  /** For each line of input, "send|receive COUNT THREADS BYTES PERSISTENT", prints the seconds that it took. */
  static void measure(Destination queue) throws Exception {
    for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
      boolean sends = input.next().equals("send");
      int count = input.nextInt();
      int threads = input.nextInt();
      String body = "x".repeat(input.nextInt());
      int mode = input.nextBoolean() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      CountDownLatch done = new CountDownLatch(count);
      List<Session> sessions = new ArrayList<>();
      long started = System.nanoTime();
      for (int thread = 0; thread < threads; thread++) {
        Session session = newSession();
        sessions.add(session);
        if (sends) new Thread(() -> send(session, queue, body, mode, count / threads, done)).start();
        else session.createConsumer(queue).setMessageListener(message -> read(message, done));
      }
      done.await();
      // The broker answers this only after all that went before.
      connection.createSession(false, Session.AUTO_ACKNOWLEDGE).createTemporaryQueue().delete();
      double seconds = (System.nanoTime() - started) / 1e9;
      for (Session session : sessions) session.close();
      System.out.println(seconds);
    }
  }

  static void send(Session session, Destination queue, String body, int mode, int count, CountDownLatch done) {
    try {
      MessageProducer producer = session.createProducer(queue);
      producer.setDeliveryMode(mode);
      String correlationId = UUID.randomUUID().toString();
      for (int index = 0; index < count; index++) {
        Message message = session.createTextMessage(body);
        // A flow sends these with every message.
        message.setJMSCorrelationID(correlationId);
        message.setStringProperty("MM_MESSAGE_ENCODING", "UTF-8");
        producer.send(message);
        done.countDown();
      }
    } catch (JMSException error) {
      throw new RuntimeException(error);
    }
  }

  static void read(Message message, CountDownLatch done) {
    try {
      ((TextMessage) message).getText();
      done.countDown();
    } catch (JMSException error) {
      throw new RuntimeException(error);
    }
  }
}
