import java.util.List;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.security.AuthenticationUser;
import org.apache.activemq.security.SimpleAuthenticationPlugin;

/** ActiveMQ with its usual store and policies, and one user. Arguments: folder, user, password, URLs. */
public class Broker {
  public static void main(String[] args) throws Exception {
    BrokerService broker = new BrokerService();
    broker.setDataDirectory(args[0]);
    broker.setUseJmx(false);
    broker.setPlugins(new BrokerPlugin[] {
      new SimpleAuthenticationPlugin(List.of(new AuthenticationUser(args[1], args[2], "users")))
    });
    for (int index = 3; index < args.length; index++) broker.addConnector(args[index]);
    broker.start();
    broker.waitUntilStopped();
  }
}
